<aspectj>
  <weaver options="-Xlint:ignore">
    <include within="io.fiberboot.libraries.woven..*"/>
    <include within="org.springframework.transaction.aspectj..*"/>
  </weaver>
  <aspects>
    <aspect name="org.springframework.transaction.aspectj.AnnotationTransactionAspect"/>
  </aspects>
</aspectj>
