<metadata xml:lang="en">
  <Esri>
    <ArcGISFormat>1.0</ArcGISFormat>
  </Esri>
  <dataIdInfo>
    <idCitation>
      <resTitle>NER Toolbox</resTitle>
    </idCitation>
    <idAbs>From labelled reports to points on a map.</idAbs>
  </dataIdInfo>
  <toolbox name="NERToolbox" alias="ner" />
</metadata>
